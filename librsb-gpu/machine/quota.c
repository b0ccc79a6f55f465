#include "machine/quota.h"

#include "base/arithmetic.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_GROUP = 2048 }; /* bytes of its path */

/* The first two numbers in a file; 0 for any that is missing, or is the word "max". */
static void read_numbers(int64_t numbers[2], const char *folder, const char *name)
{
    char path[LONGEST_GROUP + 32], line[64] = "", *rest;
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (file) {
        if (!fgets(line, sizeof line, file))
            line[0] = '\0';
        fclose(file);
    }
    numbers[0] = strtoll(line, &rest, 10);
    numbers[1] = strtoll(rest, NULL, 10);
}

/* Version 2 keeps "quota period" in one file, version 1 in two. */
static int64_t cpus_of_group(const char *folder)
{
    int64_t quota[2], period[2];
    read_numbers(quota, folder, "cpu.max");
    if (quota[1] <= 0) {
        read_numbers(quota, folder, "cpu.cfs_quota_us");
        read_numbers(period, folder, "cpu.cfs_period_us");
        quota[1] = period[0];
    }
    return quota[0] > 0 && quota[1] > 0 ? max64(1, quota[0] / quota[1]) : INT32_MAX;
}

static int64_t bytes_of_group(const char *folder)
{
    int64_t limit[2];
    read_numbers(limit, folder, "memory.max");
    if (limit[0] <= 0)
        read_numbers(limit, folder, "memory.limit_in_bytes");
    return limit[0] > 0 ? limit[0] : INT64_MAX;
}

struct resource {
    const char *controller;
    int64_t (*limit_of_group)(const char *folder);
};

/* A line reads "id:controllers:/path"; version 2 names no controllers. */
static int64_t limit_of_line(char *line, const char *root, struct resource resource)
{
    strsep(&line, ":");
    const char *controllers = strsep(&line, ":"), *group = strsep(&line, "\n");
    if (!group || (controllers[0] && !strstr(controllers, resource.controller)))
        return INT64_MAX;
    char folder[LONGEST_GROUP];
    snprintf(folder, sizeof folder, "%s/%s%s", root, controllers, group);
    int64_t limit = INT64_MAX;
    for (char *end = strchr(folder, '\0'); end && end > folder + strlen(root);
         end = strrchr(folder, '/')) {
        *end = '\0';
        limit = min64(limit, resource.limit_of_group(folder));
    }
    return limit;
}

static int64_t least_limit(const char *membership, const char *root, struct resource resource)
{
    int64_t limit = INT64_MAX;
    FILE *file = fopen(membership, "re");
    if (!file)
        return limit;
    for (char line[LONGEST_GROUP / 2]; fgets(line, sizeof line, file);)
        limit = min64(limit, limit_of_line(line, root, resource));
    fclose(file);
    return limit;
}

int64_t quota_cpus(const char *membership, const char *root)
{
    return min64(INT32_MAX, least_limit(membership, root, (struct resource){"cpu", cpus_of_group}));
}

int64_t quota_bytes(const char *membership, const char *root)
{
    return least_limit(membership, root, (struct resource){"memory", bytes_of_group});
}
