"""Capacitated assignment: giving rows to sites whose loads are limited."""
