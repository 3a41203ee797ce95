"""One self-contained HTML page from a scored file. Start at `page.write_report`."""
