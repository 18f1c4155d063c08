"""The paid seam: providers, the fallback ladder and cassettes."""
