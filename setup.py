"""Builds the engine along with the package. The rest is in setup.cfg."""

import runpy
from pathlib import Path

from setuptools import Distribution, find_packages, setup
from setuptools.command.bdist_wheel import bdist_wheel
from setuptools.command.build_py import build_py

engine = runpy.run_path("tictac/engine/build.py")
target = engine["Target"].here()


class BuildWithEngine(build_py):
    def run(self) -> None:
        super().run()
        folder = (
            engine["BUILT"] if self.editable_mode else Path(self.build_lib, "tictac/engine/built")
        )
        engine["build"](target, folder)


class PlatformWheel(bdist_wheel):
    """ctypes loads the engine, so one wheel serves every Python on its platform."""

    def get_tag(self) -> tuple[str, str, str]:
        return "py3", "none", target.wheel_tag


class Binary(Distribution):
    def has_ext_modules(self) -> bool:
        return True


setup(
    packages=[*find_packages(include=["tictac*"]), "tictac.saved_models"],
    distclass=Binary,
    cmdclass={"build_py": BuildWithEngine, "bdist_wheel": PlatformWheel},
)
