"""A Dask configuration under which only the holders of one new key can join or use a cluster."""

from datetime import UTC, datetime, timedelta
from typing import Any

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from ppiscale.engine import tls

VALID_DAYS = 3650  # a key is retired by deleting it, and an expiry would only stop some night's run


def new_key() -> tuple[str, str]:
    """A private key and its self-signed certificate, as PEM."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "ppiscale")])
    certificate = x509.CertificateBuilder(
        issuer_name=name,
        subject_name=name,
        public_key=key.public_key(),
        serial_number=x509.random_serial_number(),
        not_valid_before=now - timedelta(days=1),  # the hosts' clocks differ
        not_valid_after=now + timedelta(days=VALID_DAYS),
    ).sign(key, hashes.SHA256())
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return private.decode(), certificate.public_bytes(pem).decode()


def private_cluster_config() -> dict[str, Any]:
    key, certificate = new_key()
    roles = {role: {"key": key, "cert": certificate} for role in ("scheduler", "worker", "client")}
    return {
        "distributed": {
            "comm": {
                "default-scheme": "tls",
                "require-encryption": True,
                "tls": {"ca-file": certificate, **roles},
            },
            "nanny": {"preload": [tls.__name__]},
            # Dask's web pages ask for no key.
            "scheduler": {"http": {"routes": []}, "preload": [tls.__name__]},
            "worker": {"http": {"routes": []}, "preload": [tls.__name__]},
        }
    }
