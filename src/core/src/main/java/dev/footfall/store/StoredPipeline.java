package dev.footfall.store;

/**
 * A pipeline as it was last installed.
 *
 * @param zone the id of the zone in which its dates are local
 * @param definitions the text of its definitions file
 */
public record StoredPipeline(String name, String topic, String zone, String definitions) {}
