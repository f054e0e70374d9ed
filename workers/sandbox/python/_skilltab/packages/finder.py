"""Asks the page for a module that no other finder has."""

import os
import sys
from collections.abc import Iterator, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from typing import Any

from .. import host
from .declared import Declared, declared_by
from .need import Need, need_of
from .site import PackageError, Site

# Set by `uv run --with`, one to a line.
EXTRA_REQUIREMENTS = "SKILLTAB_REQUIREMENTS"


class PackageFinder:
    def __init__(self, script: str | None, skill_dir: str | None) -> None:
        # The program, if it came from `-c` or standard input.
        self.typed_source = ""
        self._script = script
        self._skill_dir = skill_dir
        # True while a question about what is installed would bring nothing new.
        self._has_all_installed = False
        self._site: Site | None = None
        self._declared: Declared | None = None

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: Any = None
    ) -> ModuleSpec | None:
        if path is not None and not self._is_shared_namespace(name.rpartition(".")[0]):
            return None
        if name in sys.stdlib_module_names or name.startswith("__"):
            return None
        need = need_of(name, sys._getframe(1), self.typed_source, self._skill_dir)  # pyright: ignore[reportPrivateUsage]
        reason = self.fetch(need, module=name)
        if spec := PathFinder.find_spec(name, path):
            return spec
        if reason and need == "required":
            raise ModuleNotFoundError(f"No module named {name!r}. {reason}", name=name)
        if reason:
            host.worker.note(reason)
        return None

    def find_distributions(self, context: Any) -> Iterator[Any]:
        """For `importlib.metadata`, which has already looked in the packages that were mounted before."""
        from importlib.metadata import DistributionFinder, MetadataPathFinder

        if "path" in vars(context):
            return
        before = dict(self._site.versions) if self._site else {}
        if context.name:
            need = need_of(context.name, sys._getframe(1), self.typed_source, None)  # pyright: ignore[reportPrivateUsage]
            self.fetch("known" if need in ("likely", "required") else "installed", distribution=context.name)
        else:
            self.fetch("installed")
        if self._site and self._site.versions != before:
            here = DistributionFinder.Context(name=context.name, path=[self._site.path])
            for found in MetadataPathFinder.find_distributions(here):
                if found._normalized_name.replace("_", "-") not in before:  # pyright: ignore
                    yield found

    def before_folder(self, name: str) -> ModuleSpec | None:
        """A package goes before a folder of data that has its name, such as `docx/` or `markdown/`."""
        spec = PathFinder.find_spec(name)
        if not spec or spec.origin:
            return spec
        trees = (os.walk(folder) for folder in spec.submodule_search_locations or [])
        if any(file.endswith((".py", ".so")) for tree in trees for _, _, files in tree for file in files):
            return spec
        self.fetch("known", module=name)
        return PathFinder.find_spec(name)

    def _is_shared_namespace(self, name: str) -> bool:
        """True for a package such as `google`, which several distributions add to."""
        spec = getattr(sys.modules.get(name), "__spec__", None)
        if not spec or spec.origin or not self._site:
            return False
        return any(folder.startswith(self._site.path) for folder in spec.submodule_search_locations or [])

    def fetch(self, need: Need, **wanted: str) -> str:
        """Gives the reason if the page could not install what is wanted."""
        if self._declared is None:
            # Reading them imports modules too.
            self._declared = Declared([], False)
            try:
                extra = os.environ.get(EXTRA_REQUIREMENTS, "").splitlines()
                self._declared = declared_by(self._script, self._skill_dir, extra, self.typed_source)
            except (OSError, ValueError) as error:
                print(f"WARNING: The script's requirements could not be read: {error}", file=sys.stderr)
        site = self._site = self._site or Site()
        if need == "installed" and (self._has_all_installed or (site.versions and not host.can_wait())):
            return ""
        requirements, together = self._declared
        question = {"action": "find", "need": need, "declared": requirements, "together": together, **wanted}
        try:
            answer = site.ask({**question, "mounted": site.versions})
            self._has_all_installed = answer["hasAllInstalled"] and bool(site.versions)
            return answer["reason"]
        except PackageError as error:
            return str(error)
        finally:
            site.activate()


class FolderFinder:
    def __init__(self, packages: PackageFinder) -> None:
        self._packages = packages

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: Any = None
    ) -> ModuleSpec | None:
        is_candidate = path is None and name not in sys.stdlib_module_names
        return self._packages.before_folder(name) if is_candidate else None


def install(script: str | None, skill_dir: str | None) -> PackageFinder:
    finder = PackageFinder(script, skill_dir)
    sys.meta_path.insert(sys.meta_path.index(PathFinder), FolderFinder(finder))
    sys.meta_path.append(finder)
    return finder


def given_site() -> Site:
    """For a worker of the page's own: the packages that were passed to it, and no others."""
    sys.meta_path[:] = [each for each in sys.meta_path if not isinstance(each, PackageFinder | FolderFinder)]
    site = Site()
    site.ask("given")
    return site
