//! Features as a person reads them: names, typical members and regularities.
