"""Telling from a path whether a file is source, a test, a doc or vendored, and which files are not indexed."""

import os

from ctxsieve.core import filetypes, paths
from ctxsieve.core.filetypes import SOURCE_EXTENSIONS

SOURCE, TEST, DOC, OTHER, VENDORED = range(5)
PACKAGE_STEMS = ("__init__", "index", "mod")  # such a file stands for its folder
REEXPORTING_STEMS = (*PACKAGE_STEMS, "lib")

_PROSE = frozenset("md mdx markdown rst txt adoc org tex".split())
_TEST_FOLDERS = frozenset("tests __tests__ spec specs testdata fixtures __mocks__ e2e js_tests cypress".split())
_SIDE_FOLDERS = frozenset(
    "examples example samples sample demo demos docs doc benchmarks benchmark benches sandbox".split()
)
# These often hold other people's code or build output, but they are also ordinary names for a project's own folders.
_VENDOR_FOLDERS = frozenset("vendor vendored _vendor third_party thirdparty third-party dist Pods".split())
SKIPPED_FOLDERS = frozenset(
    "node_modules bower_components site-packages .venv venv __pycache__ .git .hg .svn .tox .next .nuxt .yarn "
    "__snapshots__ .ssh .aws .gnupg".split()
)
_BINARY = frozenset(
    "png jpg jpeg gif ico webp bmp svg pdf zip gz tgz bz2 xz 7z tar jar war class so dll dylib exe o a pyc wasm mo "
    "woff woff2 ttf otf eot mp3 mp4 wav mov db sqlite sqlite3 bin whl parquet pkl npy snap log".split()
)
_SECRET_EXTENSIONS = frozenset("pem key p12 pfx jks keystore kdbx ppk tfstate tfvars env".split())
_SECRET_NAMES = frozenset(".env .envrc .netrc .npmrc .pypirc .pgpass .htpasswd .git-credentials".split())
_SECRET_STEMS = frozenset("credentials secrets secret id_rsa id_dsa id_ecdsa id_ed25519 service-account".split())
# These can be found by name, but their words would only be noise.
_NAME_ONLY = frozenset("po pot xlf xliff csv tsv jsonl ndjson geojson ipynb".split())
_TRANSLATIONS = frozenset("locale locales i18n l10n translations".split())
_LEGAL = frozenset("license license.txt license.md copying authors notice".split())
_PERSONAL_FOLDERS = ("Desktop", "Documents", "Downloads")
_MIN_ENTRIES = 3


def role_of(path: str) -> int:
    if not _VENDOR_FOLDERS.isdisjoint(path.split("/")[:-1]):
        return VENDORED
    *folders, name = path.lower().split("/")
    stem = name.rpartition(".")[0]
    extension = filetypes.extension(name)
    is_named_test = (
        stem.startswith("test_")
        or stem.endswith(("_test", "_tests", ".test", ".spec", "_spec"))
        or stem in ("tests", "conftest")
        or path.rpartition(".")[0].endswith(("Test", "Tests"))
    )
    # A package named "test" deep in a library is code for its users.
    in_tests = "test" in folders[:1] or "src/test/" in path or any(f.endswith((".tests", ".test")) for f in folders)
    if is_named_test or in_tests or not _TEST_FOLDERS.isdisjoint(folders):
        return TEST
    if extension in _PROSE:
        return DOC
    is_aside = not _SIDE_FOLDERS.isdisjoint(folders[:2]) or name.endswith((".d.ts", ".d.cts", ".d.mts"))
    return SOURCE if extension in SOURCE_EXTENSIONS and not is_aside else OTHER


def is_skipped(path: str) -> bool:
    """Is it a secret, or installed, generated or binary?"""
    *folders, name = path.lower().split("/")
    extension = filetypes.extension(name)
    is_secret = (
        name in _SECRET_NAMES
        or extension in _SECRET_EXTENSIONS
        or (name.startswith(".env.") and extension not in ("example", "sample", "template"))
        or (name.partition(".")[0] in _SECRET_STEMS and extension not in SOURCE_EXTENSIONS and extension != "md")
    )
    return is_secret or extension in _BINARY or not SKIPPED_FOLDERS.isdisjoint(folders) or filetypes.is_generated(name)


def has_useful_words(path: str) -> bool:
    extension = filetypes.extension(path)
    folders = path.lower().split("/")[:-1]
    is_translation = (
        extension not in SOURCE_EXTENSIONS
        and not _TRANSLATIONS.isdisjoint(folders)
        and not {"en", "en-us"} & {*folders, filetypes.name_of(path).partition(".")[0]}
    )
    return extension not in _NAME_ONLY and not is_translation and filetypes.name_of(path) not in _LEGAL


def is_home_or_above(root: str) -> bool:
    return root in paths.ancestors(paths.home()) or root == os.path.dirname(root)


def looks_like_a_project(root: str) -> bool:
    """A hook starts indexing only such a folder."""
    if is_home_or_above(root) or not os.path.isdir(root):
        return False
    home = paths.home()
    catch_alls = [os.path.join(home, name) for name in _PERSONAL_FOLDERS]
    catch_alls += [os.path.realpath(os.environ.get(name) or "/tmp") for name in ("TMPDIR", "TEMP")]
    names = [name for name in os.listdir(root) if not name.startswith(".")]
    return root not in catch_alls and (len(names) >= _MIN_ENTRIES or any(os.path.isdir(f"{root}/{n}") for n in names))
