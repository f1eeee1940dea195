"""Every cell of doc/support.md. The checks of the pictures are in cells.py."""

import pytest

import cells
import support_page


@pytest.mark.parametrize("interp", cells.names("interp"))
def test_every_format_in_both_filters(interp):
    on_cpu, on_gpu = (cells.sampling(engine, interp) for engine in cells.ENGINES)
    assert on_gpu and [cell for cell in on_gpu if on_gpu[cell] != on_cpu.get(cell)] == []


@pytest.mark.parametrize("engine", cells.ENGINES)
def test_every_kind_and_format_of_map(engine):
    assert {kind for kind, _ in cells.maps(engine)} == set(cells.names("map"))


@pytest.mark.parametrize("route, how", cells.route_columns())
def test_every_drm_layout_on_every_route(route, how):
    assert set(cells.dmabufs(route, how).values()) <= {"direct", "copied"}


@pytest.mark.parametrize("driver", cells.IMAGE_DRIVERS)
def test_egl_images(driver):
    # What hwcontext_cuda_image.h promises of any driver.
    assert "refused" not in [cells.egl_images(driver)[pixels] for pixels in ("rgba", "rgb0")]


def test_textures():
    taken = {pixels for pixels, outcome in cells.textures().items() if outcome == "copied"}
    assert taken == {p for p in cells.names("remap_cuda") if cells.describe(p).planes <= 3}


def test_the_page_is_up_to_date():
    assert support_page.PAGE.read_text() == support_page.render(), "run `make support`"
