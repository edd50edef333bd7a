"""Confirms the search's answers: each prefix is fetched over TCP, and measured by the independent judge."""

import json
import pathlib
import tempfile

from .baselines import score
from .network import counted_fetch, run, serving

# When the judge finds a prefix too poor, the next try is this much longer.
RETRY_GROWTH = 1.01


def judge_finished(tools, packed, original, *options):
    with tempfile.TemporaryDirectory() as folder:
        mesh = pathlib.Path(folder, "finished.ply")
        run(tools.salmesh, "unpack", packed, "-o", mesh)
        return json.loads(run(tools.judge, original, *options, mesh))


def confirm(tools, packed, original, sizes):
    """Takes {(policy, view, quality): bytes or None}, and gives the same with bytes that a server really sent."""
    cameras = run(tools.judge, original).splitlines()
    confirmed = dict.fromkeys(sizes)
    pending = {goal: size for goal, size in sizes.items() if size}
    with tempfile.TemporaryDirectory() as folder, serving(tools.salmesh, packed) as port:
        for view, camera in enumerate(cameras):
            pathlib.Path(folder, f"{view}.jsonl").write_text(camera)
        while pending:
            sent, arguments = {}, []
            for (policy, view, quality), size in pending.items():
                mesh = pathlib.Path(folder, f"{len(sent)}.ply")
                options = ["--policy", policy, "--bytes", size, "-o", mesh]
                options += [] if view is None else ["--camera", pathlib.Path(folder, f"{view}.jsonl")]
                sent[policy, view, quality] = counted_fetch(tools.salmesh, port, packed.stem, *options)
                arguments += ["--no-views", mesh] if view is None else ["--view", view, mesh]
            for goal, line in zip(sent, run(tools.judge, original, *arguments).splitlines()):
                _, view, quality = goal
                verdict, size = json.loads(line), pending.pop(goal)
                if score(view, verdict["rms"] if view is None else verdict["psnr"][0]) >= score(view, quality):
                    confirmed[goal] = sent[goal]
                elif size < packed.stat().st_size:
                    pending[goal] = round(size * RETRY_GROWTH) + 16
    return confirmed
