# The experiments of Khanehzar, Turpin and Mikolajczak (2019). Fill in the two paths.
# The transformers need a GPU: on two processor cores they take weeks.
study:
  title: Predicting political frames across policy issues and contexts
  codebook: mfc
  corpora:
    - path: PATH/TO/MFC          # the folder that holds the ISSUE_labeled.json files
    - path: PATH/TO/SPEECHES     # a table of coded speeches, with the columns text and frame
      issue: samesex
      context: speeches
      # To start from Hansard instead, make the path its folder of XML files, and add:
      # keep: {chamber: House, bill: marriage, stage: second reading, date: {from: 2004, to: 2017}}
      # join: coded.xlsx         # `framestudy sample` writes this sheet, for you to fill in
  source: news
  issues: [samesex, immigration]
  models:
    - roberta
    - xlnet
    - bert
    - svm
    - weighted-svm
    - lexicon
    - {model: roberta-large, regimes: [AISC]}
  reference: roberta
  folds: 10
  seed: 0
  include_text: false            # the MFC's articles are licensed
