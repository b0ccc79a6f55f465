# RSBG_MISSING(WHAT, DEBIAN-PACKAGE, [WAY-OUT], [REASON])
# Stops configure, naming the package to install.
AC_DEFUN([RSBG_MISSING],
  [rsbg_reason="$4"
   AC_MSG_ERROR([$1 is missing: install it (Debian's package is $2)m4_ifval([$3], [, or $3])${rsbg_reason:+
$rsbg_reason}])])

# RSBG_REQUIRE(PREFIX, PKG-CONFIG-NAME, DEBIAN-PACKAGE, [WAY-OUT])
# Sets PREFIX_CFLAGS and PREFIX_LIBS.
AC_DEFUN([RSBG_REQUIRE],
  [PKG_CHECK_MODULES([$1], [$2], [], [RSBG_MISSING([$2], [$3], [$4], [$$1_PKG_ERRORS])])])

# RSBG_OPTIONAL(NAME, WHAT-IT-IS-FOR, DEBIAN-PACKAGE, SEARCH)
# Declares --with-NAME, and HAVE_NAME for C and automake. SEARCH sets have_NAME to yes, or may set
# why_not_NAME. What is left in found_NAME says which, in a line.
AC_DEFUN([RSBG_OPTIONAL],
  [AC_ARG_WITH([$1], [AS_HELP_STRING([--with-$1], [$2 (default: if found)])])
   have_$1=no why_not_$1=
   AS_IF([test "$with_$1" != no], [$4])
   AS_IF([test "$with_$1/$have_$1" = yes/no],
         [RSBG_MISSING([$1], [$3], [pass --without-$1], [$why_not_$1])])
   AS_IF([test "$have_$1" = yes],
     [AC_DEFINE([HAVE_]m4_toupper([$1]), [1], [Define to $2.])
      found_$1=yes],
     [found_$1=no${why_not_$1:+: $(echo "$why_not_$1" | sed '$!d')}])
   AM_CONDITIONAL([HAVE_]m4_toupper([$1]), [test "$have_$1" = yes])])

# RSBG_SUMMARY(LABEL, TEXT)
# Adds a line to what configure prints last.
AC_DEFUN([RSBG_SUMMARY], [rsbg_summary="$rsbg_summary
$(printf '  %-20s %s' "$1" "$2")"])
