/* The graphs that the adaptive graph is timed on. peers.mjs has the same ones. */
#ifndef BENCH_SCENES_H
#define BENCH_SCENES_H

#include <orrery/api/graph.h>

enum {
    SCENE_MAX_NODES = 20000
};

/* The data of a scene's graph. */
typedef struct stage {
    orr_graph *graph;
    uint32_t seed;
    orr_node nodes[SCENE_MAX_NODES];
} stage;

typedef struct scene {
    const char *name; /* for peers.mjs */
    const char *title;
    uint32_t rounds; /* in one timed batch */
    orr_status (*build)(stage *s);

    /* Writes roots, and then reads the outputs and adds them up. Rounds count from 1. */
    orr_status (*play)(stage *s, int64_t round, int64_t *result);
} scene;

/* It ends with one that has no name. */
extern const scene scenes[];

#endif
