/* For a plain program that tests a bare graph. */
#ifndef TESTS_GRAPH_PROGRAM_H
#define TESTS_GRAPH_PROGRAM_H

#include <orrery/api/adaptive.h>
#include <orrery/host.h>

#include <stdio.h>
#include <stdlib.h>

static inline void check(bool holds, const char *condition, int line)
{
    if (holds)
        return;
    fprintf(stderr, "line %d: %s is false; last error: %s\n", line, condition, orr_last_error());
    exit(1);
}

#define CHECK(condition) check((condition), #condition, __LINE__)
#define CHECK_OK(call) CHECK((call) == ORR_OK)

static inline const orr_adaptive *start_adaptive(orr_kernel **kernel)
{
    const orr_kernel_options options = {.size = sizeof options,
                                        .bundled_dir = BUILD_DIR "/plugins"};
    CHECK_OK(orr_kernel_create(&options, kernel));
    CHECK_OK(orr_kernel_set(*kernel, "plugins.adaptive=on"));
    CHECK_OK(orr_kernel_start(*kernel));
    orr_context *orr = orr_kernel_context(*kernel);
    return orr->lookup(orr, ORR_ADAPTIVE_ID, sizeof(orr_adaptive));
}

static inline orr_node add(orr_graph *graph, const orr_node_info *info)
{
    orr_node node = 0;
    CHECK_OK(graph->add(graph, info, &node));
    return node;
}

static inline int64_t get(orr_graph *graph, orr_node node)
{
    int64_t value = 0;
    CHECK_OK(graph->get(graph, node, &value, sizeof value));
    return value;
}

#endif
