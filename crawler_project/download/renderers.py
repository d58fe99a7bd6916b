"""Finds a renderer by its name. Each is imported only when it is used, as it may be missing."""

from crawler_project.download.renderer import Renderer


def load_renderer(name: str) -> type[Renderer]:
    if name == "splash":
        from crawler_project.download.splash import SplashRenderer

        return SplashRenderer
    from crawler_project.download.browser import BrowserRenderer

    return BrowserRenderer
