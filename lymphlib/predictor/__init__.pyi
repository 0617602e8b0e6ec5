from .beyond.cell_of_origin import call_cell_of_origin as call_cell_of_origin
from .beyond.genes import match_genes as match_genes
from .linear_predictor import LinearPredictor as LinearPredictor
from .platforms import match_moments as match_moments
from .platforms import normalise_affymetrix as normalise_affymetrix
from .plots import plot_calls as plot_calls
from .plots import plot_heatmap as plot_heatmap
from .plots import plot_probabilities as plot_probabilities
