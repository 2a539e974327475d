// OpenFst's n shortest paths. Reads "source target k" and then lines of
// "from to cost"; prints the seconds and the peak memory in kilobytes.
#include <fst/shortest-path.h>
#include <fst/vector-fst.h>
#include <sys/resource.h>

#include <chrono>
#include <fstream>
#include <iostream>

int main(int, char **argv) {
  std::ifstream input(argv[1]);
  int source = 0, target = 0, k = 0, from = 0, to = 0;
  input >> source >> target >> k;
  fst::StdVectorFst graph, paths;
  for (float cost = 0; input >> from >> to >> cost;) {
    while (graph.NumStates() <= std::max(from, to))
      graph.AddState();
    graph.AddArc(from, fst::StdArc(to + 1, to + 1, cost, to));
  }
  graph.SetStart(source);
  graph.SetFinal(target, 0);
  auto start = std::chrono::steady_clock::now();
  fst::ShortestPath(graph, &paths, k);
  std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  std::cout << took.count() << ' ' << usage.ru_maxrss << '\n';
}
