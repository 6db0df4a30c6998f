fluid(#{ density: -3 });
