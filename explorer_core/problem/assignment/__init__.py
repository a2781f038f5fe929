"""Giving rows to sites whose loads are limited."""
