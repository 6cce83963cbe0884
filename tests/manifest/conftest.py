import shutil

import pytest


@pytest.fixture(scope="module")
def browser():
    """Real Chromium, for the report and the review page."""
    playwright = pytest.importorskip("playwright.sync_api")
    executable = shutil.which("chromium") or shutil.which("chromium-browser")
    if not executable:
        pytest.skip("needs Chromium")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=executable)
