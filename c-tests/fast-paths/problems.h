/* For each fast path, a graph from "x" to "y" that uses it and has one right answer. */
#ifndef PROBLEMS_H
#define PROBLEMS_H

#include "harness.h"

enum { ROWS = 75, DEPTH = 44, RESULTS = ROWS * ROWS };

/* Each builds on `context`. The callback of the future stores the graph, and completes `built`. */
WNNGraph build_problem(WNNFastPath path);
WNNFuture start_problem(WNNFastPath path, Completion *built, WNNGraph *graph);

/* Dispatches and releases the graph, and returns the tensor that gets its RESULTS numbers. */
WNNTensor run_problem(WNNFastPath path, WNNGraph graph);
bool is_answer(WNNFastPath path, const void *results);

/* Both of those, with a blocking read between them. */
bool solves(WNNFastPath path, WNNGraph graph);

#endif
