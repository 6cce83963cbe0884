"""All reading of English: numbers, dates, and the words that qualify them."""
