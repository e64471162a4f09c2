// States cross to Python as a dict of four arrays, whose first axis counts the states.
#include <pybind11/eigen.h>
#include <pybind11/numpy.h>
#include <pybind11/stl.h>

#include "genetide/network/chain.hpp"
#include "genetide/network/summary.hpp"
#include "supervised.hpp"

namespace genetide::bindings::networks {
namespace {

namespace py = pybind11;
using namespace network;

template <class Item>
using Array = py::array_t<Item, py::array::c_style | py::array::forcecast>;

template <class Item>
std::vector<Item> to_vector(const py::handle& source) {
    const auto array = source.cast<Array<Item>>();
    return {array.data(), array.data() + array.size()};
}

template <class Item>
Array<Item> to_array(const std::vector<Item>& items) {
    return Array<Item>(std::ssize(items), items.data());
}

Problem to_problem(const py::handle& source) {
    Problem problem{
        .rows = to_vector<Row>(source.attr("rows")),
        .steps = source.attr("steps").cast<Eigen::VectorXf>(),
        .duration = source.attr("duration").cast<float>(),
        .factors = source.attr("factors").cast<int>(),
        .inputs = source.attr("inputs").cast<int>(),
        .drives = source.attr("drives").cast<Eigen::MatrixXf>(),
        .smoothing = source.attr("smoothing").cast<Eigen::MatrixXf>(),
        .responses = source.attr("responses").cast<Table>(),
        .counting = source.attr("counting").cast<Table>(),
        .expected_noise = source.attr("expected_noise").cast<Eigen::VectorXf>(),
        .own = source.attr("own").cast<Eigen::VectorXi>(),
        .listed = to_vector<ListedEdge>(source.attr("listed")),
        .leaders = source.attr("leaders").cast<Eigen::VectorXi>(),
        .leader_spreads = source.attr("leader_spreads").cast<Eigen::VectorXf>(),
        .moves_hubs = source.attr("moves_hubs").cast<bool>(),
        .shortlist = source.attr("shortlist").cast<int>(),
    };
    problem.check();
    return problem;
}

std::vector<State> to_states(const Problem& problem, const py::dict& source) {
    const auto targets = source["targets"].cast<Array<TargetState>>();
    const auto hyper = source["hyper"].cast<Array<Hyperparameters>>();
    const auto log_odds = source["log_odds"].cast<Array<float>>();
    const auto factors = source["factors"].cast<Array<float>>();
    const py::ssize_t count = hyper.size(), values = problem.hidden() * problem.row_count();
    if (targets.shape(0) != count || log_odds.size() != count * kOddsRows * problem.candidates() ||
        factors.size() != count * values) {
        throw py::value_error("the states do not fit the problem");
    }
    std::vector<State> states;
    for (py::ssize_t i = 0; i < count; ++i) {
        states.push_back(
            {{targets.data(i), targets.data(i) + targets.shape(1)},
             *hyper.data(i),
             Table::Map(log_odds.data(i), kOddsRows, problem.candidates()),
             Table::Map(factors.data() + i * values, problem.hidden(), problem.row_count())});
    }
    return states;
}

py::dict from_states(const Problem& problem, const std::vector<State>& states) {
    const auto count = static_cast<int>(states.size());
    Array<TargetState> targets({count, problem.targets()});
    Array<Hyperparameters> hyper(count);
    Array<float> log_odds({count, int{kOddsRows}, problem.candidates()});
    Array<float> factors({count, problem.hidden(), problem.row_count()});
    for (int i = 0; i < count; ++i) {
        const State& state = states[i];
        std::ranges::copy(state.targets, targets.mutable_data(i));
        *hyper.mutable_data(i) = state.hyper;
        std::copy_n(state.log_odds.data(), state.log_odds.size(), log_odds.mutable_data(i));
        std::copy_n(state.factors.data(), state.factors.size(),
                    factors.mutable_data() + i * state.factors.size());
    }
    using namespace py::literals;
    return py::dict("targets"_a = targets, "hyper"_a = hyper, "log_odds"_a = log_odds,
                    "factors"_a = factors);
}

py::list advance_chains(const py::handle& source, const py::sequence& tasks, int threads,
                        const py::object& advance) {
    const Problem problem = to_problem(source);
    std::vector<Stretch> stretches;
    std::vector<State> starts;
    for (const py::handle task : tasks) {
        const auto number = [&](const char* name) { return task.attr(name).cast<int>(); };
        const auto state = [&](const char* name) -> std::optional<State> {
            const py::object given = task.attr(name);
            if (given.is_none()) return {};
            State found = to_states(problem, given).at(0);
            if (std::ssize(found.targets) == problem.targets()) return found;
            throw py::value_error("the stretch does not fit the problem");
        };
        const Stretch& stretch = stretches.emplace_back(
            Stretch{task.attr("seed").cast<std::uint64_t>(), number("chain"), number("first_sweep"),
                    number("sweeps"), number("thin"), number("batch"), state("guide")});
        if (stretch.thin < 1) throw py::value_error("the stretch does not fit the problem");
        const auto start = state("start");
        starts.push_back(start ? *start : start_chain(problem, stretch.seed, stretch.chain));
    }
    auto chains = supervised(
        threads, advance, [&](Team& team) { return run_chains(problem, stretches, starts, team); });
    py::list outcomes;
    for (Outcome& chain : chains) {
        outcomes.append(py::make_tuple(from_states(problem, std::exchange(chain.draws, {})),
                                       std::move(chain.probability_sums)));
    }
    return outcomes;
}

py::list summarise_targets(const py::handle& source, const py::sequence& tasks, int threads,
                           const py::object& advance) {
    const Problem problem = to_problem(source);
    py::list summaries;
    for (const py::handle task : tasks) {
        const std::vector<State> draws = to_states(problem, task.attr("draws"));
        const SummaryOptions options{
            .seed = task.attr("seed").cast<std::uint64_t>(),
            .batches = task.attr("batches").cast<int>(),
            .visits = task.attr("visits").cast<int>(),
            .least_probability = task.attr("least_probability").cast<float>(),
            .keep_every = task.attr("keep_every").cast<int>(),
        };
        const int first = task.attr("first_target").cast<int>();
        const Summary summary = supervised(threads, advance, [&](Team& team) {
            return summarise(problem, draws, first, options, team);
        });
        summaries.append(py::make_tuple(to_array(summary.edges), to_array(summary.effects)));
    }
    return summaries;
}

}  // namespace

void bind_network(py::module_ module) {
    PYBIND11_NUMPY_DTYPE(Row, step, common, process, sampling);
    PYBIND11_NUMPY_DTYPE(ListedEdge, target, candidate, weight_class);
    PYBIND11_NUMPY_DTYPE(TargetState, slots, represses, dynamics, noise);
    PYBIND11_NUMPY_DTYPE(Hyperparameters, slab_mean, slab_variance, mean_odds, evenness, boost,
                         log_shares, list_power, noise_share, smoothing);
    PYBIND11_NUMPY_DTYPE(Edge, target, candidate, probability, error, effect, deviation);
    PYBIND11_NUMPY_DTYPE(DrawnEffect, target, draw, candidate, effect);
    module.attr("ROW") = py::dtype::of<Row>();
    module.attr("LISTED_EDGE") = py::dtype::of<ListedEdge>();
    module.attr("STARTS") = kStarts;
    module.attr("RESUMES") = kResumes;
    module.attr("MOST_FACTORS") = kMostFactors;
    module.attr("PRIOR_CLASSES") = kPriorClasses;
    module.def("grid_values", py::vectorize([](std::uint32_t point, int axis) {
                   return grid::value(point, axis);
               }));
    module.def("advance_chains", &advance_chains);
    module.def("summarise_targets", &summarise_targets);
}

}  // namespace genetide::bindings::networks
