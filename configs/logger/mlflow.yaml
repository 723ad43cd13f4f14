# @package logger.mlflow
# MLflow (extra: mlflow)
tracking_uri: null
experiment: null
name: null
group: null
tags: {}
timeout: 20.0
