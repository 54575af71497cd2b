"""What is predicted: two classes, several, a number or follow-up, and the metrics of each."""
