"""Every failure that graphmem raises on purpose. Codes are stable."""


class GraphMemError(Exception):
    code = "error"


class InvalidInputError(GraphMemError, ValueError):
    code = "invalid_input"


class LimitError(InvalidInputError):
    code = "limit_exceeded"


class SettingsError(GraphMemError, ValueError):
    code = "invalid_settings"


class NotFoundError(GraphMemError, LookupError):
    code = "not_found"


class ConflictError(GraphMemError):
    """The request does not fit what is stored: a reused id, or a version that is not current."""

    code = "conflict"


class AuthenticationError(GraphMemError):
    code = "authentication_failed"


class StoreError(GraphMemError):
    code = "store_error"


class StoreUnavailableError(StoreError):
    code = "store_unavailable"


class StoreFormatError(StoreError):
    code = "store_format"


class EmbedderMismatchError(StoreError):
    code = "embedder_mismatch"


class ProviderError(GraphMemError):
    """An embedder, extractor or judge failed."""

    code = "provider_failed"
