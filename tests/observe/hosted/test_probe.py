import json

import pytest
from click.testing import CliRunner

from forge_vss_verifier_suite.cli.main import main
from forge_vss_verifier_suite.observe.hosted.probe import TRUE_BOX
from tests.support.hosted import thing
from tests.support.model_server import by_model, sees, status


def check(*options):
    return CliRunner().invoke(main, ["models", "--check", *options])


def test_each_model_is_tried_by_itself(server):
    server.play(
        by_model({"good": sees([thing("rectangle", TRUE_BOX)]), "blind": sees(), "dead": status(404)})
    )
    run = check("--models", "compatible:good,compatible:blind,compatible:dead", "--json")
    trials = json.loads(run.stdout)["rungs"]
    assert (run.exit_code, [trial["ok"] for trial in trials]) == (4, [True, False, False])
    assert "404" in trials[2]["message"]


@pytest.mark.parametrize(
    ("order", "factor"),
    [([1, 0, 3, 2], 1), ([0, 1, 2, 3], 0.512), ([1, 0, 3, 2], 0.768), ([0, 1, 2, 3], 1.12)],
)
def test_a_wrong_convention_is_exposed_with_the_name_that_corrects_it(server, order, factor):
    server.play(sees([thing("rectangle", [round(TRUE_BOX[k] * factor) for k in order])]))
    wrong = check("--models", "compatible:m")
    assert wrong.exit_code == 4
    assert check("--models", wrong.stdout.split("Name it as ")[1]).exit_code == 0


def test_with_no_key_the_check_is_wrong_usage(server):
    run = check()
    assert (run.exit_code, "MULEROUTER_API_KEY" in run.stderr, server.requests) == (2, True, [])
