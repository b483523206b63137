@NullMarked
package dev.footfall.batch.load;

import org.jspecify.annotations.NullMarked;
