"""Makes compiled device code report its calls, loads and stores."""
