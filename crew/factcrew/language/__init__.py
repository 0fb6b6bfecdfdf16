"""What code can read from English text: words, names, figures and dates."""
