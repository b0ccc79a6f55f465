#include "block.h"

#include "plain.h"
#include "replica.h"

static const char ATTACHED_NAME[] = "rsbg_block";

/* A product with fewer entries takes about as long as watching and timing it. */
enum { LEAST_ENTRIES = 1000 };

/* MatHeaderReplace moves a matrix, with its id and attachments, to another address and state. */
struct stamp {
    Mat address;
    PetscObjectId id;
    PetscObjectState state, nonzero_state;
};

struct block {
    struct settings *settings;
    bool at_once;
    struct stamp own, owner; /* as they were last seen */
    PetscInt entries;
    uint64_t pattern; /* its hash, when it was planned; else 0 */
    struct replica replica;
    bool stale; /* the replica may have old values, or an old pattern */
    bool owner_is_symmetric;
    bool distrusted; /* its values have changed without notice */
    struct rental rental;
    PetscInt64 products, planned_products;
};

#define TELL(matrix, format, ...)                                                                  \
    PetscInfo(matrix, "librsb-gpu: %" PetscInt_FMT " x %" PetscInt_FMT " block: " format "\n",     \
              (matrix)->rmap->n, (matrix)->cmap->n, __VA_ARGS__)

/* ---- Life ---- */

static PetscErrorCode destroy(void *argument)
{
    struct block *block = CONTAINED(argument);
    PetscFunctionBegin;
    replica_destroy(&block->replica);
    PetscCall(settings_release(block->settings));
    PetscCall(PetscFree(block));
    PetscFunctionReturn(0);
}

static PetscErrorCode find(struct block **out, Mat matrix)
{
    return find_attached((void **)out, matrix, ATTACHED_NAME);
}

static PetscErrorCode create(struct block **out, Mat matrix)
{
    PetscFunctionBegin;
    PetscCall(PetscNew(out));
    PetscCall(attach(matrix, ATTACHED_NAME, *out, destroy));
    PetscFunctionReturn(0);
}

static PetscErrorCode adopt_settings(struct block *block, struct settings *settings, bool wrapped)
{
    struct settings *old = block->settings;
    block->settings = settings_retain(settings);
    block->at_once =
        settings->at_once == PETSC_BOOL3_UNKNOWN ? wrapped : settings->at_once == PETSC_BOOL3_TRUE;
    return settings_release(old);
}

/* ---- Changes ---- */

/* Brings the stamp up to date, and says whether it was not. */
static bool restamp(struct stamp *stamp, Mat matrix)
{
    PetscObject object = (PetscObject)matrix;
    struct stamp old = *stamp;
    *stamp = (struct stamp){matrix, object->id, object->state, matrix->nonzerostate};
    return old.address != stamp->address || old.id != stamp->id || old.state != stamp->state ||
           old.nonzero_state != stamp->nonzero_state;
}

static void note_change(struct block *block)
{
    block->stale = true;
    rental_note_change(&block->rental);
}

PetscErrorCode block_note_change(Mat matrix)
{
    struct block *block;
    PetscFunctionBegin;
    PetscCall(find(&block, matrix));
    if (block)
        note_change(block);
    PetscFunctionReturn(0);
}

/* The nonzero state rises for patterns that end up the same, and stays for some that do not. */
static void check_pattern(struct block *block, const struct arrays *arrays)
{
    if (!block->pattern || (arrays->entries && block->pattern == arrays_hash_pattern(arrays)))
        return;
    replica_destroy(&block->replica);
    block->pattern = 0;
    block->rental = (struct rental){0};
}

static PetscErrorCode notice_announced_change(struct block *block, Mat matrix)
{
    bool new_nonzeros = block->own.nonzero_state != matrix->nonzerostate;
    struct arrays arrays;
    PetscFunctionBegin;
    if (!restamp(&block->own, matrix))
        PetscFunctionReturn(0);
    note_change(block);
    PetscCall(arrays_borrow(&arrays, matrix));
    if (new_nonzeros || block->entries != arrays.entries)
        check_pattern(block, &arrays);
    block->entries = arrays.entries;
    PetscCall(arrays_give_back(&arrays, matrix));
    PetscFunctionReturn(0);
}

/* A program may write to the values through a pointer that it has kept. The sample could miss its
 * next such change, so the block is never planned again. */
static PetscErrorCode notice_silent_change(struct block *block, Mat matrix)
{
    const PetscScalar *values;
    PetscFunctionBegin;
    PetscCall(MatSeqAIJGetArrayRead(matrix, &values));
    block->distrusted = !replica_resembles(&block->replica, values);
    PetscCall(MatSeqAIJRestoreArrayRead(matrix, &values));
    if (block->distrusted) {
        replica_destroy(&block->replica);
        PetscCall(TELL(matrix, "left to PETSc: %s", "its values changed without notice"));
    }
    PetscFunctionReturn(0);
}

static PetscErrorCode retrieve_values(Mat matrix)
{
    PetscFunctionBegin;
    PetscCall(plain.retrieve_values(matrix));
    PetscCall(block_note_change(matrix));
    PetscFunctionReturn(0);
}

static PetscErrorCode set_column_indices(Mat matrix, PetscInt *columns)
{
    PetscFunctionBegin;
    PetscCall(plain.set_column_indices(matrix, columns));
    PetscCall(block_note_change(matrix));
    PetscFunctionReturn(0);
}

/* These two leave the state as it was. */
static PetscErrorCode intercept_silent_calls(Mat matrix)
{
    PetscObject object = (PetscObject)matrix;
    PetscFunctionBegin;
    PetscCall(PetscObjectComposeFunction(object, "MatRetrieveValues_C", retrieve_values));
    PetscCall(
        PetscObjectComposeFunction(object, "MatSeqAIJSetColumnIndices_C", set_column_indices));
    PetscFunctionReturn(0);
}

/* ---- Purchases ---- */

static bool is_ready(const struct block *block)
{
    return block->replica.plan && !block->stale;
}

static PetscErrorCode refuse(struct block *block, Mat matrix, const char *reason)
{
    replica_destroy(&block->replica);
    rental_refuse(&block->rental);
    return TELL(matrix, "left to PETSc: %s", reason);
}

/* A plan that nobody asked for at this moment may fail, and the program go on. */
static PetscErrorCode report_failure(struct block *block, Mat matrix, const rsbg_error *error)
{
    PetscFunctionBegin;
    if (block->at_once)
        CALL(error->status, *error);
    PetscCall(refuse(block, matrix, error->message));
    PetscFunctionReturn(0);
}

static PetscErrorCode tell_of_plan(const struct block *block, Mat matrix)
{
    rsbg_record *about;
    rsbg_error error;
    PetscFunctionBegin;
    CALL(rsbg_plan_describe(&about, block->replica.plan, &error), error);
    PetscErrorCode code =
        TELL(matrix, "planned as %s, threads %d, in %.2g s, after %" PetscInt64_FMT " products",
             rsbg_record_text(about, "variant"), (int)rsbg_record_number(about, "threads"),
             block->rental.prices.plan, block->products);
    rsbg_record_free(about);
    PetscFunctionReturn(code);
}

static PetscErrorCode plan(struct block *block, Mat matrix, const struct arrays *arrays)
{
    rsbg_error error;
    PetscFunctionBegin;
    PetscCall(settings_load_profile(block->settings));
    double start = MPI_Wtime();
    block->pattern = arrays_hash_pattern(arrays);
    if (replica_create(&block->replica, arrays, block->settings, &error) != RSBG_OK)
        PetscFunctionReturn(report_failure(block, matrix, &error));
    block->rental.prices.plan = MPI_Wtime() - start;
    PetscCall(tell_of_plan(block, matrix));
    PetscFunctionReturn(0);
}

static PetscErrorCode update(struct block *block, Mat matrix, const struct arrays *arrays)
{
    rsbg_error error;
    PetscFunctionBegin;
    double start = MPI_Wtime();
    check_pattern(block, arrays);
    if (!block->replica.plan)
        PetscFunctionReturn(block->at_once ? plan(block, matrix, arrays) : 0);
    if (replica_update(&block->replica, arrays, block->settings, &error) != RSBG_OK)
        PetscFunctionReturn(report_failure(block, matrix, &error));
    block->rental.prices.update = MPI_Wtime() - start;
    PetscCall(TELL(matrix, "took new values in %.2g s", block->rental.prices.update));
    PetscFunctionReturn(0);
}

typedef PetscErrorCode purchase(struct block *, Mat, const struct arrays *);

static purchase *due_purchase(const struct block *block)
{
    if (block->replica.plan)
        return block->at_once || rental_wants_update(&block->rental) ? update : NULL;
    return block->at_once || rental_wants_plan(&block->rental) ? plan : NULL;
}

/* Any purchase leaves a replica that is up to date, or none. */
static PetscErrorCode buy(struct block *block, Mat matrix, purchase *what)
{
    struct arrays arrays;
    PetscFunctionBegin;
    PetscCall(intercept_silent_calls(matrix));
    PetscCall(arrays_borrow(&arrays, matrix));
    arrays.symmetric |= block->owner_is_symmetric;
    PetscErrorCode code = what(block, matrix, &arrays);
    block->stale = false;
    PetscCall(arrays_give_back(&arrays, matrix));
    PetscCall(code);
    PetscFunctionReturn(0);
}

static bool is_candidate(const struct block *block)
{
    return !block->distrusted && block->entries >= (block->at_once ? 1 : LEAST_ENTRIES);
}

static PetscErrorCode prepare(struct block *block, Mat matrix)
{
    PetscFunctionBegin;
    PetscCall(notice_announced_change(block, matrix));
    if (is_ready(block))
        PetscFunctionReturn(notice_silent_change(block, matrix));
    purchase *what = is_candidate(block) ? due_purchase(block) : NULL;
    if (what)
        PetscCall(buy(block, matrix, what));
    PetscFunctionReturn(0);
}

/* ---- Products ---- */

PetscErrorCode block_follow(Mat matrix, Mat owner, struct settings *settings, bool wrapped)
{
    struct block *block;
    PetscFunctionBegin;
    PetscCall(find(&block, matrix));
    if (!block)
        PetscCall(create(&block, matrix));
    PetscCall(adopt_settings(block, settings, wrapped));
    block->owner_is_symmetric = owner->symmetric == PETSC_BOOL3_TRUE;
    if (owner != matrix && restamp(&block->owner, owner))
        note_change(block);
    PetscFunctionReturn(0);
}

PetscErrorCode block_start_over(Mat matrix, Mat owner, struct settings *settings)
{
    struct block *block;
    PetscFunctionBegin;
    PetscCall(plain_learn());
    PetscCall(create(&block, matrix));
    PetscCall(block_follow(matrix, owner, settings, true));
    PetscCall(prepare(block, matrix));
    PetscFunctionReturn(0);
}

static PetscErrorCode find_or_start_alone(struct block **out, Mat matrix)
{
    struct settings *settings;
    PetscFunctionBegin;
    PetscCall(find(out, matrix));
    if (*out)
        PetscFunctionReturn(0);
    PetscCall(settings_of(&settings, matrix, false));
    PetscCall(create(out, matrix));
    PetscCall(adopt_settings(*out, settings, false));
    PetscFunctionReturn(0);
}

static PetscErrorCode multiply_untimed(struct block *block, Mat matrix, rsbg_transpose op, Vec x,
                                       Vec addend, Vec y)
{
    block->products++;
    if (!is_ready(block))
        return plain_multiply(&plain.sequential, matrix, op, x, addend, y);
    block->planned_products++;
    return replica_multiply(&block->replica, op, x, addend, y);
}

PetscErrorCode block_multiply(Mat matrix, rsbg_transpose op, Vec x, Vec addend, Vec y)
{
    struct block *block;
    PetscFunctionBegin;
    /* An owner calls its blocks' products without the checks of MatMult. */
    if (!matrix->assembled || matrix->factortype)
        PetscFunctionReturn(plain_multiply(&plain.sequential, matrix, op, x, addend, y));
    PetscCall(find_or_start_alone(&block, matrix));
    PetscCall(prepare(block, matrix));
    if (block->at_once || !is_candidate(block))
        PetscFunctionReturn(multiply_untimed(block, matrix, op, x, addend, y));
    double start = MPI_Wtime();
    PetscCall(multiply_untimed(block, matrix, op, x, addend, y));
    double seconds = MPI_Wtime() - start;
    if (!is_ready(block))
        rental_note_petsc_product(&block->rental, seconds);
    else if (!rental_note_planned_product(&block->rental, seconds))
        PetscCall(refuse(block, matrix, "the plan was no faster"));
    PetscFunctionReturn(0);
}

PetscErrorCode block_add_counts(Mat matrix, PetscInt64 *planned, PetscInt64 *all)
{
    struct block *block;
    PetscFunctionBegin;
    PetscCall(find(&block, matrix));
    if (block) {
        *planned += block->planned_products;
        *all += block->products;
    }
    PetscFunctionReturn(0);
}
