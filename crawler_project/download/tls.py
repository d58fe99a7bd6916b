"""TLS as browsers accept it, which is a little more than Python does."""

import ssl

from scrapy.settings import BaseSettings

_LEGACY_SERVER_CONNECT = 0x4  # for a server that does not know secure renegotiation


def tls_context(settings: BaseSettings) -> ssl.SSLContext:
    context = ssl.create_default_context()
    if not context.cert_store_stats()["x509"]:  # as with python.org's build for macOS
        import certifi

        context.load_verify_locations(certifi.where())
    context.set_ciphers(f"{settings['DOWNLOADER_CLIENT_TLS_CIPHERS'] or 'DEFAULT'}:@SECLEVEL=1")
    context.options |= _LEGACY_SERVER_CONNECT
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    for end in "min", "max":
        if version := settings[f"DOWNLOAD_TLS_{end.upper()}_VERSION"]:
            name = version.replace(".", "_").removesuffix("_0")
            setattr(context, f"{end}imum_version", ssl.TLSVersion[name])
    if not settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES"):
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return context
