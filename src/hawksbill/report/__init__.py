"""Maps and charts, for the HTML report and the web page."""
