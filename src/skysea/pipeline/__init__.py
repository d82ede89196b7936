"""The stages behind dvc.yaml: plan, training, evaluation, tables and MLflow."""
