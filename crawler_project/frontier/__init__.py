"""What goes next: admission, traps, hosts and their pace, leases and the budget."""
