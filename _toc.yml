format: jb-book
root: book/welcome
parts:
  - caption: Start here
    chapters:
      - file: book/scorecard
      - file: book/ledger
      - file: notebooks/primer/index
        sections:
          - file: notebooks/primer/01_b_cells_and_lymphoma
          - file: notebooks/primer/02_arrays_and_copy_number
          - file: notebooks/primer/03_survival_tests_and_leakage
          - file: notebooks/primer/04_does_it_replicate
  - caption: The papers
    chapters:
      - file: notebooks/wright2003/index
        sections:
          - file: notebooks/wright2003/01_two_diseases
          - file: notebooks/wright2003/02_published_labels
          - file: notebooks/wright2003/03_another_platform
          - file: notebooks/wright2003/04_modern_patients
          - file: notebooks/wright2003/05_how_it_breaks
          - file: notebooks/wright2003/06_rna_seq
      - file: notebooks/jiang2007/index
        sections:
          - file: notebooks/jiang2007/01_counts_to_trees
          - file: notebooks/jiang2007/02_modern_tumours
          - file: notebooks/jiang2007/03_three_trees
          - file: notebooks/jiang2007/04_subtypes_and_survival
          - file: notebooks/jiang2007/05_what_an_arrow_means
          - file: notebooks/jiang2007/06_beyond_trees
          - file: notebooks/jiang2007/07_genetic_classes
      - file: notebooks/su2013/index
        sections:
          - file: notebooks/su2013/01_nine_categories
          - file: notebooks/su2013/02_the_human_arm
          - file: notebooks/su2013/03_fourteen_lymphomas
          - file: notebooks/su2013/04_spotting_contamination
          - file: notebooks/su2013/05_the_whole_arrays
          - file: notebooks/su2013/06_two_real_species
      - file: notebooks/hopp2013/index
        sections:
          - file: notebooks/hopp2013/01_a_map_of_genes
          - file: notebooks/hopp2013/02_the_recipe_at_work
          - file: notebooks/hopp2013/03_spots
          - file: notebooks/hopp2013/04_similarity_and_outliers
          - file: notebooks/hopp2013/05_subtypes
          - file: notebooks/hopp2013/06_the_papers_cohort
          - file: notebooks/hopp2013/07_the_papers_arrays
      - file: notebooks/synthesis/index
        sections:
          - file: notebooks/synthesis/01_the_predictor_on_the_map
          - file: notebooks/synthesis/02_against_the_ipi
          - file: notebooks/synthesis/03_what_was_kept
          - file: notebooks/synthesis/04_other_patients
          - file: notebooks/synthesis/05_since_then
  - caption: Use it
    chapters:
      - file: notebooks/explore/index
        sections:
          - file: notebooks/explore/01_portraits
          - file: notebooks/explore/02_widgets
          - file: notebooks/explore/03_cluster
      - file: notebooks/your_data/index
        sections:
          - file: notebooks/your_data/classify
          - file: notebooks/your_data/01_classify
          - file: notebooks/your_data/portraits
          - file: notebooks/your_data/02_portraits
          - file: notebooks/your_data/trees
          - file: notebooks/your_data/03_trees
          - file: notebooks/your_data/mixture
          - file: notebooks/your_data/04_mixture
          - file: notebooks/your_data/formats
      - file: book/teaching
  - caption: Reference
    chapters:
      - file: book/api
      - file: book/data
      - file: book/performance
      - file: book/contributing
      - file: book/glossary
      - file: book/bibliography
