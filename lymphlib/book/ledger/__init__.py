"""The papers' claims, the rules that judge them, and how verdicts are shown."""
