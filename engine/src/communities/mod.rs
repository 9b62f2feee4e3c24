//! Clusters of closely linked entities.
