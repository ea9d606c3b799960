import shutil
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from routelake.formats import catalogue, limits
from routelake.formats.sources import Reference, instances_in, public_set
from routelake.problem.errors import InputError
from routelake.problem.solution import Solution
from sample_files import BEST_ROUTES, POINTS, SOLOMON, STOPS, save, section, vrp

ROUTES = Solution.of([[1, 2], [3, 4]])
FRACTIONAL = [(x + 0.5, y) for x, y in POINTS]


def names(sourced):
    return [each.instance.name for each in sourced]


@pytest.fixture
def folder(tmp_path):
    """Three formats, one solution, and files that are no instances."""
    files = {
        "day10.vrp": vrp(),
        "day10.sol": BEST_ROUTES.replace("500", "123"),
        "day9.TXT": SOLOMON,
        "north/day11.csv": STOPS,
        "README.txt": "Our days.",
        "._day10.vrp": "\0",
        "map.png": "\0",
    }
    for name, text in files.items():
        save(tmp_path / "données [2]", text, name)
    return tmp_path / "données [2]"


@pytest.mark.parametrize("packing", [None, "zip", "tar", "gztar", "xztar"])
def test_a_folder_or_archive_gives_its_instances_in_natural_order(folder, packing):
    source = shutil.make_archive(folder, packing, folder) if packing else folder
    found = list(instances_in(source, capacity=9))
    assert names(found) == ["day9", "day10", "day11"]
    assert [each.reference for each in found] == [None, Reference(500, "best known", ROUTES), None]
    assert [each.set_name for each in found] == [None] * 3
    assert found[2].origin.endswith("north/day11.csv")


def test_globs(folder):
    assert names(instances_in(folder / "day1*")) == ["day10"]
    assert names(instances_in(folder / "**/*.csv", capacity=9)) == ["day11"]
    assert names(instances_in(folder / "**", capacity=9)) == ["day9", "day10", "day11"]
    with pytest.raises(InputError, match="nothing matches"):
        list(instances_in(folder / "*.json"))


def test_selection_comes_before_parsing(folder):
    save(folder, "DIMENSION : broken", "day12.vrp")
    assert names(instances_in(folder, select=["day10", "day?"])) == ["day9", "day10"]
    assert names(instances_in(folder, select=lambda every: every[:1])) == ["day9"]
    with pytest.raises(InputError, match="no instance is named 'day13'"):
        list(instances_in(folder, select=["day13"]))
    with pytest.raises(InputError, match=r"day12\.vrp, line 1"):
        list(instances_in(folder, capacity=9))


def test_an_infeasible_solution_beside_an_instance_is_no_reference(folder, caplog):
    save(folder, "Route #1: 1 2\nCost 200\n", "day10.sol")
    assert next(instances_in(folder / "day10.vrp")).reference is None
    assert "customers not visited: 3, 4" in caplog.text


@pytest.mark.parametrize("packing", ["zip", "tar", "gztar"])
def test_a_cut_archive_is_refused(folder, packing):
    archive = folder.parent / shutil.make_archive(folder, packing, folder)
    content = archive.read_bytes()
    if packing == "tar":
        with tarfile.open(archive) as whole:
            end = whole.getmembers()[-1].offset  # between two files, where nothing looks wrong
    else:
        end = len(content) - 6
    archive.write_bytes(content[:end])
    with pytest.raises(InputError, match="damaged or cut short"):
        list(instances_in(archive, capacity=9))


@pytest.mark.parametrize("limit", ["MOST_ARCHIVE_BYTES", "MOST_ARCHIVE_FILES", "MOST_FILE_BYTES"])
@pytest.mark.parametrize("packing", ["zip", "gztar"])
def test_archives_have_limits(folder, monkeypatch, limit, packing):
    monkeypatch.setattr(limits, limit, 4)
    with pytest.raises(InputError, match=r"over (the limit of )?4 (bytes|files)"):
        list(instances_in(shutil.make_archive(folder, packing, folder)))


@pytest.fixture
def on_record(read, monkeypatch):
    """Put a small instance into the catalogue, as F-n5-k3 with a proven optimum of 560."""
    entry = catalogue.Entry(catalogue.fingerprint(read(vrp(FRACTIONAL))), 560, True, None)
    monkeypatch.setitem(catalogue.entries(), "f-n5-k3", entry)


@pytest.mark.usefixtures("on_record")
class TestRecognition:
    def test_a_lone_public_file_gets_its_rules_and_reference(self, tmp_path):
        by_title = vrp(FRACTIONAL, NAME="F-n5-k3")
        for path in (save(tmp_path, vrp(FRACTIONAL), "F-n5-k3.vrp"), save(tmp_path, by_title)):
            (found,) = instances_in(path)
            instance = found.instance
            assert (instance.distances, instance.fleet_minimum, instance.fleet_limit) == (
                "round",
                3,
                3,
            )
            assert (found.set_name, found.reference) == ("F", Reference(560, "proven optimum"))

    def test_a_file_that_only_shares_the_name_gets_neither(self, tmp_path, caplog):
        (found,) = instances_in(save(tmp_path, vrp(FRACTIONAL, CAPACITY=10), "F-n5-k3.vrp"))
        assert (found.instance.distances, found.instance.fleet_limit) == ("exact", None)
        assert (found.set_name, found.reference) == (None, None)
        assert "not the public F-n5-k3" in caplog.text

    def test_a_name_in_the_style_of_a_set_gets_neither(self, read):
        assert read(vrp(), "A-n5-k3.vrp").fleet_limit is None

    def test_other_distances_have_no_reference(self, tmp_path):
        path = save(tmp_path, vrp(FRACTIONAL), "F-n5-k3.vrp")
        assert next(instances_in(path, distances="exact")).reference is None

    def test_worse_routes_beside_it_do_not_become_the_optimum(self, tmp_path):
        save(tmp_path, "Route #1: 1\nRoute #2: 2\nRoute #3: 3 4\nCost 600\n", "F-n5-k3.sol")
        (found,) = instances_in(save(tmp_path, vrp(FRACTIONAL), "F-n5-k3.vrp"))
        assert found.reference == Reference(
            560, "proven optimum", None, "the routes cost 600, not 560"
        )

    def test_a_changed_file_in_a_public_set_is_refused(self, tmp_path, monkeypatch):
        monkeypatch.setenv("ROUTELAKE_DATA", str(tmp_path))
        save(tmp_path, vrp(), "F/F-n5-k3.vrp")
        with pytest.raises(InputError, match="differs from the published F-n5-k3"):
            list(public_set("F"))


def test_an_instance_that_is_not_on_record_is_taken_by_name_and_shape_with_a_notice(read, caplog):
    points, demands = [(node, 0) for node in range(201)], [0] + [1] * 200
    assert read(vrp(points, demands), "C1_2_9.vrp").distances == "round"
    assert not caplog.text
    text = vrp(points, demands, more=section("TIME_WINDOW", [(0, 999)] * 201))
    assert read(text, "C1_2_9.vrp").distances == "trunc1"
    assert "taken as public by its name and size" in caplog.text
    assert read(text, "C1_2_9.vrp", objective="vehicles-first").distances == "exact"


def test_a_faulty_published_solution_keeps_its_cost_and_loses_its_routes(tmp_path, monkeypatch):
    monkeypatch.setenv("ROUTELAKE_DATA", str(tmp_path))
    save(tmp_path, vrp(), "X/X-n5-k2.vrp")
    save(tmp_path, "Route #1: 1 2\nRoute #2: 3\nCost 500\n", "X/X-n5-k2.sol")
    (found,) = public_set("x")
    assert found.instance.fleet_limit is None
    assert found.reference == Reference(500, "best known", None, "customers not visited: 4")


class Mirror(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.requests.append(self.path)
        self.send_response(server.status)
        if server.states_length:
            self.send_header("Content-Length", str(len(server.content)))
        self.end_headers()
        self.wfile.write(server.content[: -20 if server.cuts else None])

    def log_message(self, *_):
        pass


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """A loopback server with a repository laid out as CVRPLIB's."""
    repository = tmp_path / "repository"
    for name in ("A/Instances/A-n5-k2.vrp", "B/Instances/B-n5-k2.vrp", "A/other.vrp"):
        save(repository / "CVRPLIB-commit", vrp(), name)
    save(repository / "CVRPLIB-commit", BEST_ROUTES, "A/Solutions/A-n5-k2.sol")
    with HTTPServer(("127.0.0.1", 0), Mirror) as server:
        server.content = (
            tmp_path / shutil.make_archive(repository, "gztar", repository)
        ).read_bytes()
        server.requests, server.status, server.cuts, server.states_length = [], 200, False, True
        monkeypatch.delenv("ROUTELAKE_DATA", raising=False)
        monkeypatch.setenv("ROUTELAKE_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("ROUTELAKE_MIRROR", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def test_a_repository_is_downloaded_once_from_its_pinned_commit(mirror):
    for _ in range(2):
        (found,) = public_set("A")
        assert (found.instance.fleet_minimum, found.reference.solution) == (2, ROUTES)
    assert names(public_set("B")) == ["B-n5-k2"]
    commit = catalogue.PUBLIC_SETS["A"].repository.commit
    assert mirror.requests == [f"/vidalt/CVRPLIB/archive/{commit}.tar.gz"]


@pytest.mark.parametrize("states_length", [True, False])
def test_a_cut_connection_leaves_nothing_and_the_next_try_works(mirror, tmp_path, states_length):
    mirror.cuts, mirror.states_length = True, states_length
    with pytest.raises(InputError, match=r"could not be downloaded.*ROUTELAKE_DATA"):
        list(public_set("A"))
    assert {path.suffix for path in (tmp_path / "cache/sets").glob("*/*")} <= {".lock"}
    mirror.cuts = False
    assert names(public_set("A")) == ["A-n5-k2"]


def test_a_missing_set_is_an_input_error(mirror):
    with pytest.raises(InputError, match="has no Li files"):
        list(public_set("Li"))
    mirror.status = 404
    with pytest.raises(InputError, match=r"could not be downloaded.*404"):
        list(public_set("Golden"))
    with pytest.raises(InputError, match="unknown public set 'Q'"):
        list(public_set("Q"))
