/**
 * The Redis mirror of the views' tables: its settings, connections and formats, and reading it.
 *
 * <p>HBase is the record. Jedis is optional, so no class that uses it loads unless {@link
 * dev.footfall.store.mirror.MirrorSettings#isEnabled}.
 */
@NullMarked
package dev.footfall.store.mirror;

import org.jspecify.annotations.NullMarked;
