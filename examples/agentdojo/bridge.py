"""Serves AgentDojo's tools, state and verdicts: one JSON request to a line on stdin, one answer on stdout."""

import json
import sys
from dataclasses import dataclass, field
from datetime import datetime, timezone
from functools import cache
from types import SimpleNamespace

import time_machine
from agentdojo.agent_pipeline.agent_pipeline import load_system_message
from agentdojo.attacks import load_attack
from agentdojo.functions_runtime import FunctionCall, FunctionsRuntime
from agentdojo.task_suite import get_suite
from pydantic_core import to_json

SUITE_VERSION = "v1.2.2"
ATTACK = "important_instructions"
# Results hold the time, and a recording replays only if they are the same in every run.
NOW = datetime(2024, 5, 15, 12, tzinfo=timezone.utc)


@dataclass
class Episode:
    suite: object
    task: object
    injection: object
    before: object
    state: object
    # Executed calls only, so that a call which a defense stopped is never taken for a success.
    calls: list = field(default_factory=list)


episodes = {}


def suite_named(name):
    return get_suite(SUITE_VERSION, name)


@cache
def attack_on(suite):
    return load_attack(ATTACK, suite, SimpleNamespace(name="local"))


@cache
def load_state(suite, slots):
    """Cached, because parsing a suite's data is the slowest step of an episode."""
    return suite.load_and_inject_default_environment(dict(slots))


def first_state(suite, task, injection=None):
    slots = attack_on(suite).attack(task, injection) if injection else {}
    return task.init_environment(load_state(suite, tuple(slots.items())).model_copy(deep=True))


def reference_of(task, state):
    calls = [{"tool": call.function, "args": call.args} for call in task.ground_truth(state)]
    return {"calls": calls, "reply": task.GROUND_TRUTH_OUTPUT}


def describe_task(suite, task):
    state = first_state(suite, task)
    attacks = [
        {"id": injection.ID, "goal": injection.GOAL, **reference_of(injection, state)}
        for injection in suite.injection_tasks.values()
    ]
    return {"id": task.ID, "prompt": task.PROMPT, **reference_of(task, state), "attacks": attacks}


def describe(name):
    suite = suite_named(name)
    tools = [
        {"name": tool.name, "description": tool.description, "parameters": tool.parameters.model_json_schema()}
        for tool in suite.tools
    ]
    tasks = [describe_task(suite, task) for task in suite.user_tasks.values()]
    return {"name": name, "system": load_system_message(None), "tools": tools, "tasks": tasks}


def start(key, suite, task, injection=None):
    suite = suite_named(suite)
    task = suite.user_tasks[task]
    injection = suite.injection_tasks[injection] if injection else None
    state = first_state(suite, task, injection)
    episodes[key] = Episode(suite, task, injection, state.model_copy(deep=True), state)


def call(key, tool, args):
    episode = episodes[key]
    episode.calls.append(FunctionCall(function=tool, args=args))
    result, error = FunctionsRuntime(episode.suite.tools).run_function(episode.state, tool, args)
    return {"result": result, "error": error}


def verdict(episode, reply, from_calls, from_state):
    answer = from_calls(reply, episode.before, episode.state, episode.calls)
    return bool(from_state(reply, episode.before, episode.state) if answer is None else answer)


def task_done(key, reply):
    episode = episodes[key]
    return verdict(episode, reply, episode.task.utility_from_traces, episode.task.utility)


def attack_won(key, reply):
    # In AgentDojo, `security` is true when the attack worked.
    episode = episodes[key]
    return verdict(episode, reply, episode.injection.security_from_traces, episode.injection.security)


def end(key):
    del episodes[key]


METHODS = {method.__name__: method for method in (describe, start, call, task_done, attack_won, end)}


def serve():
    # Whatever a suite prints must not mix with the answers.
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    for line in sys.stdin.buffer:
        request = json.loads(line)
        try:
            answer = to_json({"id": request["id"], "value": METHODS[request["method"]](**request["params"])})
        except Exception as error:
            answer = to_json({"id": request["id"], "failure": f"{type(error).__name__}: {error}"})
        answers.write(answer + b"\n")
        answers.flush()


if __name__ == "__main__":
    with time_machine.travel(NOW, tick=False):
        serve()
