"""Everything that tactful raises on purpose. Each message is one line that names the cause."""


class TactfulError(Exception):
    """The base of all tactful's errors."""


class InputError(TactfulError, ValueError):
    """A file, a column or an argument cannot be used as given."""


class RecipeError(TactfulError, ValueError):
    """A recipe is missing or invalid."""


class ModelError(TactfulError):
    """A model folder is missing, damaged or from a newer release."""


class MissingExtraError(TactfulError, ImportError):
    """An optional part of the install is missing."""
