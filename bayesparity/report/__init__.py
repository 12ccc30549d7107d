"""Writers of results: terminal, HTML, JSON, JUnit and Markdown."""
