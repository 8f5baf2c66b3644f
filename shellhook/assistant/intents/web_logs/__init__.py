"""Answer questions about a web server's log, such as "top 5 IPs with 502 this week", with one awk command."""
