/* Criterion's runner leaks a block when tests with different timeouts overlap. Each test is a
 * process of its own, whose leaks are still found. */
#include <criterion/criterion.h>
#include <criterion/hooks.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>

ReportHook(PRE_ALL)(struct criterion_test_set *tests)
{
    (void)tests;
    __lsan_disable();
}
#endif
