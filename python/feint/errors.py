"""The errors that end a run. A failure of one trial is not among them: it is in the result."""


class FeintError(RuntimeError):
    """feint could not do what was asked."""


class CampaignError(FeintError, ValueError):
    """The campaign is not valid, or does not fit its target."""


class PreflightError(FeintError):
    """A model or the target did not answer its first short message, so no attack was sent."""

    @property
    def failures(self) -> list[str]:
        """One line for each that failed."""
        return str(self).removeprefix("preflight failed: ").splitlines()
