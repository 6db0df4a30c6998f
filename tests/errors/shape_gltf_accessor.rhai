mesh("../scenes/contacts/modules/bad_accessor.gltf");
