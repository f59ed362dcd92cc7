"""What a build needs of a home folder. A sandbox hides the rest, so that no list of keys has to be complete."""

import re
import sys

TOOLCHAINS = (
    *(".pyenv", ".virtualenvs", ".conda/envs", "miniconda3", "anaconda3", "miniforge3", "micromamba", ".rye/py"),
    *(".local/bin", ".local/lib", ".local/pipx", ".local/share/pipx", ".local/share/virtualenvs", "Library/Python"),
    *(".local/share/uv/python", ".local/share/uv/tools", ".local/share/hatch", ".local/share/pypoetry"),
    *(".cache/pypoetry/virtualenvs", "Library/Caches/pypoetry/virtualenvs", ".config/ruff", ".config/git/ignore"),
    *(".nvm", ".volta", ".fnm", ".local/share/fnm", ".nodenv", ".bun/bin", ".deno/bin", ".cache/ms-playwright"),
    *(".asdf", ".local/share/mise", ".config/mise", ".tool-versions", ".nix-profile", ".rbenv", ".rvm"),
    *(".sdkman", ".jdks", ".jenv", ".m2/toolchains.xml", "Library/Java", "Android/Sdk", "Library/Android"),
    *("sdk", "go/bin", ".rustup", ".cargo/bin", ".dotnet/tools"),
)
CACHES = (
    *(".m2/repository", ".m2/wrapper", ".gradle/caches", ".gradle/wrapper", ".gradle/jdks", ".ivy2/cache"),
    *(".npm/_cacache", ".npm/_npx", ".yarn/berry/cache", ".local/share/pnpm/store", "Library/pnpm/store"),
    *("go/pkg", ".nuget/packages", ".local/share/NuGet", ".cargo/registry", ".cargo/git", ".sonar"),
    *(
        f"{folder}/{name}"
        for folder in (".cache", "Library/Caches")
        for name in ("pip", "uv", "pre-commit", "go-build", "golangci-lint", "yarn", "node", "ccache", "coursier")
    ),
)
CACHES_BY_FILE = {
    "pom.xml": (".m2/repository", ".m2/wrapper"),
    **dict.fromkeys((".gradle", ".kts"), (".gradle/caches", ".gradle/wrapper")),
    **dict.fromkeys((".csproj", ".fsproj", ".vbproj"), (".nuget/packages",)),
    "package.json": (".npm/_cacache", ".npm/_npx"),
    "go.mod": ("go/pkg", "Library/Caches/go-build" if sys.platform == "darwin" else ".cache/go-build"),
    "Cargo.toml": (".cargo/registry", ".cargo/git"),
    "uv.lock": (".cache/uv",),
    "sonar-project.properties": (".sonar",),
}
"""By how the name of a project's file ends."""
CACHE_VARIABLES = ("GOCACHE", "GOMODCACHE", "NUGET_PACKAGES", "PIP_CACHE_DIR", "UV_CACHE_DIR", "npm_config_cache")
MOVED_BY = {
    "GRADLE_USER_HOME": ".gradle",
    "CARGO_HOME": ".cargo",
    "GOPATH": "go",
    "SONAR_USER_HOME": ".sonar",
    "XDG_CACHE_HOME": ".cache",
    "XDG_CONFIG_HOME": ".config",
    "XDG_DATA_HOME": ".local/share",
}
"""Variables that put one of the home's folders elsewhere."""
TOOL_VARIABLES = re.compile(
    r"(?:PYTHON|NODE_|CLASS|LD_LIBRARY_|PKG_CONFIG_)?PATH|(?:JAVA|JDK|MAVEN|M2|GRADLE|ANDROID|RUSTUP)_HOME\w*|GOROOT"
    r"|(?:DOTNET|PYENV)_ROOT|VIRTUAL_ENV|CONDA_PREFIX|NVM_DIR|SSL_CERT_(?:FILE|DIR)|\w+_CA_(?:BUNDLE|CERTS)|PIP_CERT"
)
SETTINGS = (
    *(".m2/settings.xml", ".gradle/gradle.properties", ".npmrc", ".yarnrc", ".yarnrc.yml", ".gitconfig"),
    *(".nuget/NuGet/NuGet.Config", ".config/NuGet/NuGet.Config", ".config/pip/pip.conf", ".pip/pip.conf"),
    *(".config/uv/uv.toml", ".config/go/env", ".config/git/config", ".cargo/config.toml"),
)
"""A build needs their mirrors to find what is in its cache, so it gets copies without the passwords."""
KEYS = (".ssh", ".gnupg", ".aws", ".azure", ".kube", ".docker", ".netrc", ".git-credentials", ".config/gh")
"""Hidden also where a link leads out of the home, or a command names a file in them."""

_SECRET = rb"[\w.-]*(?:passw|passphrase|pwd|secret|token|credential|auth|key|header)[\w.-]*"
_PRIVATE = re.compile(
    rb"<!--.*?-->|<(servers|packageSourceCredentials|apikeys|%s)(?:\s[^<>]*)?(?<!/)>.*?</\1\s*>"
    rb"|<add\s+key=\"[^\"]*passw[^<>]*/>" % _SECRET,
    re.IGNORECASE | re.DOTALL,
)
_PRIVATE_LINE = re.compile(
    rb"^[^=\s]*[ \t]*%s[\"']?[ \t]*[=: ](?:.*\\\r?\n)*.*" % _SECRET, re.IGNORECASE | re.MULTILINE
)
_USER_IN_URL = re.compile(rb"(?<=://)[^/\s<>\"]+@")


def without_passwords(content: bytes) -> bytes:
    if content.startswith((b"\xff\xfe", b"\xfe\xff")):
        content = re.sub(r"\sencoding=\S+?(?=\s|\?>)", "", content.decode("utf-16", "replace"), count=1).encode()
    is_xml = content.removeprefix(b"\xef\xbb\xbf").lstrip().startswith(b"<")
    return _USER_IN_URL.sub(b"", (_PRIVATE if is_xml else _PRIVATE_LINE).sub(b"", content))
