from lymphlib.genes import LARGEST_LOG as LARGEST_LOG
