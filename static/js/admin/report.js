import { createMap } from "../map/base.js";
import { drawErrors } from "./errors.js";

drawErrors(createMap(document.getElementById("error-map"), { scrollWheelZoom: false }));
