/**
 * Writes the Redis mirror of the views: the rows that HBase has acknowledged, the copy of the older
 * ones, and the gates that tell readers which rows are current. {@code docs/reference/mirror.md}
 * describes the protocol.
 *
 * <p>Nothing here blocks or fails a running job. When in doubt, a writer begins a new generation,
 * which sends readers to HBase.
 */
@NullMarked
package dev.footfall.mirror;

import org.jspecify.annotations.NullMarked;
