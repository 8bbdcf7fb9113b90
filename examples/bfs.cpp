/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A breadth-first search of an edge list, driven by the device (see bfs.cl) and
 * checked on the CPU. It is plain OpenCL, through Khronos's C++ bindings:
 * c++ bfs.cpp -lOpenCL
 */

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 200

#include <CL/opencl.hpp>
#include <algorithm>
#include <charconv>
#include <cstring>
#include <fstream>
#include <iostream>
#include <optional>
#include <unordered_map>

extern "C" const char kernels[];
__asm__(".pushsection .rodata; kernels: .incbin \"bfs.cl\"; .byte 0; .popsection");

namespace {

const char usage[] =
   "usage: devenq-bfs [--directed] EDGES [SOURCE]\n"
   "\n"
   "Counts the vertices at each distance from SOURCE, by default the first in the file.\n"
   "Each line of EDGES has two vertex numbers; further columns are ignored. Columns are\n"
   "separated by spaces, tabs, commas or semicolons. # and % start a comment.\n";

constexpr cl_int unreached = -1;

struct graph {
   std::unordered_map<uint64_t, cl_int> index_of; /* by a vertex's number in the file */
   std::vector<std::vector<cl_int>> neighbours;
   size_t num_edges = 0;

   cl_int vertex(uint64_t number)
   {
      const auto [entry, is_new] = index_of.emplace(number, neighbours.size());
      if (is_new)
         neighbours.emplace_back();
      return entry->second;
   }
};

std::optional<uint64_t>
parse_number(std::string_view text)
{
   uint64_t value;
   const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
   return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

std::string_view
trim(std::string_view text, const char *junk)
{
   text.remove_prefix(std::min(text.find_first_not_of(junk), text.size()));
   return text.substr(0, text.find_last_not_of(junk) + 1);
}

std::string_view
unquote(std::string_view text)
{
   const bool quoted = text.size() > 1 && text.front() == '"' && text.back() == '"';
   return quoted ? trim(text, "\" ") : text;
}

/* A spreadsheet's error cells, such as #REF! and #N/A, are not comments. */
std::string_view
strip_comment(std::string_view line)
{
   const size_t start = line.find_first_of("#%");
   if (start == line.npos)
      return line;

   const std::string_view word = line.substr(start, line.find_first_of(" \t,;", start) - start);
   return word == "#N/A" || word.back() == '!' || word.back() == '?' ? line : line.substr(0, start);
}

/* A line has one kind of separator, so that "1,234;5" is not an edge from 1 to 234. */
std::vector<std::string_view>
split_columns(std::string_view line)
{
   std::vector<std::string_view> columns;
   char separator = ' ';

   for (const char stronger : {',', '\t', ';'})
      separator = line.find(stronger) == line.npos ? separator : stronger;

   for (size_t start = 0, end; start <= line.size(); start = end + 1) {
      end = std::min(line.find(separator, start), line.size());
      if (end > start || separator == ',' || separator == ';')
         columns.push_back(unquote(trim(line.substr(start, end - start), " ")));
   }
   return columns;
}

graph
read_graph(const std::string &path, bool directed)
{
   std::ifstream file(path);
   std::string text;
   graph g;

   for (size_t number = 1; std::getline(file, text); number++) {
      const std::string place = path + ":" + std::to_string(number) + ": ";
      std::string_view line = text;

      if (line.substr(0, 3) == "\xef\xbb\xbf")
         line.remove_prefix(3);
      line = trim(strip_comment(line), " \t\r");
      if (trim(line, " \t,;\"").empty())
         continue;

      auto columns = split_columns(line);
      columns.resize(2);
      const auto from = parse_number(columns[0]), to = parse_number(columns[1]);

      if (from && to) {
         const cl_int a = g.vertex(*from), b = g.vertex(*to);
         g.neighbours[a].push_back(b);
         if (!directed)
            g.neighbours[b].push_back(a);
         g.num_edges++;
      } else if (!g.num_edges && !from && !to && std::isalpha(uint8_t(trim(line, "\"")[0]))) {
         std::cerr << place << "skipping a heading\n";
      } else {
         throw std::runtime_error(place + "expected two vertex numbers, found \"" +
                                  std::string(line.substr(0, 60)) + "\"");
      }
   }

   if (!file.eof())
      throw std::runtime_error(path + ": " + std::strerror(errno));
   if (!g.num_edges)
      throw std::runtime_error(path + ": there are no edges");
   return g;
}

/* Makes the first device that has device queues the bindings' default. */
void
choose_device()
{
   std::vector<cl::Platform> platforms;
   std::vector<cl::Device> devices;

   cl::Platform::get(&platforms);
   for (const cl::Platform &platform : platforms) {
      platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
      for (const cl::Device &device : devices) {
         cl_uint queues = 0;

         /* Before OpenCL 2.0 this query fails, which the bindings would throw. */
         clGetDeviceInfo(device(), CL_DEVICE_MAX_ON_DEVICE_QUEUES, sizeof(queues), &queues, NULL);
         if (queues) {
            cl::Device::setDefault(device);
            cl::Context::setDefault(cl::Context(device));
            return;
         }
      }
   }
   throw std::runtime_error("no OpenCL device has device queues; try devenq-run");
}

struct result {
   std::vector<cl_int> distances;
   cl_int children;
};

result
search_on_device(const graph &g, cl_int source)
{
   std::vector<cl_int> first_edge = {0}, targets, distances(g.neighbours.size(), unreached);
   std::vector<cl_int> totals = {0, 0};

   for (const auto &list : g.neighbours) {
      targets.insert(targets.end(), list.begin(), list.end());
      first_edge.push_back(targets.size());
   }

   const auto device_queue = cl::DeviceCommandQueue::makeDefault(cl::Context::getDefault(),
                                                                 cl::Device::getDefault(), 1 << 20);
   cl::Program program(kernels);
   program.build("-cl-std=CL2.0");

   const auto upload = [](std::vector<cl_int> &v) { return cl::Buffer(v.begin(), v.end(), false); };
   const cl::Buffer distances_buffer = upload(distances), totals_buffer = upload(totals);
   const cl::Buffer order(CL_MEM_READ_WRITE, distances.size() * sizeof(cl_int));

   cl::KernelFunctor<cl::Buffer, cl::Buffer, cl::Buffer, cl::Buffer, cl::Buffer, cl_int> search(
      program, "search");
   search(cl::EnqueueArgs(cl::NDRange(1)), upload(first_edge), upload(targets), distances_buffer,
          order, totals_buffer, source)
      .wait();

   cl::copy(distances_buffer, distances.begin(), distances.end());
   cl::copy(totals_buffer, totals.begin(), totals.end());
   return {distances, totals[1]};
}

std::vector<cl_int>
search_on_cpu(const graph &g, cl_int source)
{
   std::vector<cl_int> distances(g.neighbours.size(), unreached), order = {source};

   distances[source] = 0;
   for (size_t i = 0; i < order.size(); i++) {
      for (const cl_int next : g.neighbours[order[i]]) {
         if (distances[next] == unreached) {
            distances[next] = distances[order[i]] + 1;
            order.push_back(next);
         }
      }
   }
   return distances;
}

cl_int
find_vertex(const graph &g, const std::string &name)
{
   const auto number = parse_number(name);

   if (!number || !g.index_of.count(*number))
      throw std::runtime_error("there is no vertex " + name);
   return g.index_of.at(*number);
}

void
report(const graph &g, const result &found)
{
   /* Index 0 counts the unreached. */
   std::vector<size_t> counts(2 +
                              *std::max_element(found.distances.begin(), found.distances.end()));
   for (const cl_int distance : found.distances)
      counts[1 + distance]++;

   std::cout << g.neighbours.size() << " vertices, " << g.num_edges << " edges\n";
   for (size_t i = 1; i < counts.size(); i++)
      std::cout << "distance " << i - 1 << ": " << counts[i] << "\n";
   std::cout << "unreached: " << counts[0] << "\n"
             << "The device launched " << found.children << " children from one host launch.\n";
}

int
run(std::vector<std::string> args)
{
   if (args == std::vector<std::string>{"--help"}) {
      std::cout << usage;
      return EXIT_SUCCESS;
   }

   const auto flag = std::find(args.begin(), args.end(), "--directed");
   const bool directed = flag != args.end();
   if (directed)
      args.erase(flag);
   if (args.empty() || args.size() > 2 || args[0][0] == '-') {
      std::cerr << usage;
      return EXIT_FAILURE;
   }

   const graph g = read_graph(args[0], directed);
   const cl_int source = args.size() > 1 ? find_vertex(g, args[1]) : 0;

   choose_device();
   const result found = search_on_device(g, source);
   if (found.distances != search_on_cpu(g, source))
      throw std::runtime_error("the distances differ from the CPU's");
   report(g, found);
   return EXIT_SUCCESS;
}

} // namespace

int
main(int argc, char **argv)
{
   try {
      return run({argv + 1, argv + argc});
   } catch (const cl::Error &error) {
      std::cerr << "devenq-bfs: " << error.what() << ": OpenCL error " << error.err() << "\n";
   } catch (const std::exception &error) {
      std::cerr << "devenq-bfs: " << error.what() << "\n";
   }
   return EXIT_FAILURE;
}
