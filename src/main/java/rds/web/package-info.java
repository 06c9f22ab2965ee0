/** The site over HTTP: the server, the responder's servlet, and the endpoints for monitors. */
@NullMarked
package rds.web;

import org.jspecify.annotations.NullMarked;
