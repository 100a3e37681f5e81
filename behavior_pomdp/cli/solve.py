"""`solve`: the optimal value at the start belief, between two bounds."""

import argparse
import time
from pathlib import Path

from behavior_pomdp.cli.console import add_json_option, report, say
from behavior_pomdp.cli.options import add_force, check_output
from behavior_pomdp.errors import InputError
from behavior_pomdp.storage.overwrite import pattern_kind

_VECTORS = pattern_kind("a policy from `solve`", rb"(\d+\n[-+.e\d ]*\d\n\n)+[-+.e\d \n]*\Z")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("file", type=Path, help="a POMDP or an MDP in Cassandra's format")
    parser.add_argument("--horizon", type=int, metavar="N", help="plan N steps (default: for ever)")
    parser.add_argument(
        "--precision",
        type=float,
        default=0.001,
        help="stop when the bounds are this close (default: %(default)s)",
    )
    parser.add_argument(
        "--seconds",
        type=float,
        default=10,
        help="or after this much processor time (default: %(default)s)",
    )
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="FILE.alpha",
        help="write the policy's alpha vectors, each under the number of its action",
    )
    add_force(parser)
    add_json_option(parser)


def run(arguments: argparse.Namespace) -> int:
    """Solve the file and print the value."""
    from behavior_pomdp import limits
    from behavior_pomdp.decision.solvers.search import solve
    from behavior_pomdp.decision.task import MOST_STEPS
    from behavior_pomdp.storage.atomic import replacing
    from behavior_pomdp.storage.cassandra import read_pomdp

    path, horizon = arguments.file, arguments.horizon
    if not (arguments.precision > 0 and arguments.seconds > 0):
        raise InputError("--precision and --seconds must be above 0")
    if horizon is not None and not 1 <= horizon <= MOST_STEPS:
        raise InputError(f"--horizon must be from 1 to {MOST_STEPS}, not {horizon}")
    problem = read_pomdp(path)
    if arguments.output:
        check_output(arguments.output, _VECTORS, arguments.force, [path])
    if horizon is None and problem.pomdp.discount == 1:
        raise InputError(f"{path} has a discount of 1, so its value may be endless: give --horizon")
    cells = (horizon or 1) * problem.pomdp.rewards.size
    limits.check_limit(cells, limits.POMDP_CELLS, path, "values over this horizon")

    deadline = time.process_time() + arguments.seconds
    solution = solve(
        problem.pomdp,
        problem.start,
        horizon,
        arguments.precision,
        lambda: time.process_time() > deadline,
    )
    if arguments.output:
        plans = zip(solution.policy.actions, solution.policy.vectors.tolist(), strict=True)
        with replacing(arguments.output) as scratch:
            scratch.write_text("".join(f"{a}\n{' '.join(map(str, v))}\n\n" for a, v in plans))

    sign, kind = (-1, "cost") if problem.costs else (1, "reward")
    value, bound = sign * solution.lower + 0.0, sign * solution.upper + 0.0
    converged = solution.upper - solution.lower <= arguments.precision
    action = problem.actions[solution.policy.action(problem.start)]
    row = {
        "value": value,
        "bound": bound,
        "converged": converged,
        "values": kind,
        "action": action,
        "vectors": len(solution.policy.vectors),
        "states": len(problem.states),
        "discount": problem.pomdp.discount,
        "horizon": horizon,
    }
    text = f"{kind} {value:.4f} at the start belief (no policy beats {bound:.4f}); first {action}"
    report(row, text, arguments.json)
    if not converged:
        say("The bounds have not met. More --seconds will bring them closer.")
    return 0
