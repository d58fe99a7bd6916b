"""Builds a cookie as Python's jar keeps it."""

from http.cookiejar import Cookie


def jar_cookie(
    name: str,
    value: str,
    *,
    domain: str,
    path: str,
    secure: bool,
    expires: int | None,
    marks: dict[str, str],
) -> Cookie:
    """A domain that begins with a dot takes in its subdomains."""
    is_wide = domain.startswith(".")
    if "." not in domain:  # the jar has such a host under another name
        domain = f"[{domain.strip('[]')}].local" if ":" in domain else f"{domain}.local"
    return Cookie(
        version=0,
        name=name,
        value=value,
        port=None,
        port_specified=False,
        domain=domain,
        domain_specified=is_wide,
        domain_initial_dot=is_wide,
        path=path,
        path_specified=True,
        secure=secure,
        expires=expires,
        discard=not expires,
        comment=None,
        comment_url=None,
        rest=marks,
    )
