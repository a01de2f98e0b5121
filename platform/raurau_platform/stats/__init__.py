"""Elo, intervals by deal, Bradley-Terry and SPRT. All pure."""
